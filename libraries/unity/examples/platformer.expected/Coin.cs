using UnityEngine;

namespace Platformer
{
    [DisallowMultipleComponent]
    public class Coin : MonoBehaviour
    {
        [SerializeField] private AudioClip chime;

        private void Update()
        {
            transform.Rotate(Vector3.forward, 90 * Time.deltaTime);
        }

        private void OnTriggerEnter2D(Collider2D other)
        {
            if (other.gameObject.CompareTag("Player"))
            {
                if (other.gameObject.TryGetComponent(out Player receiver))
                {
                    receiver.Collect(1);
                }
                AudioSource.PlayClipAtPoint(chime, transform.position);
                Destroy(gameObject);
            }
        }
    }
}
